# The gearbox of the PHM Society's 2009 data challenge, with its helical gears.
shafts: [input, idler, output]
gear_pairs:
  - {shafts: [input, idler], teeth: [16, 48]}
  - {shafts: [idler, output], teeth: [24, 40]}
bearings:
  input: {shaft: input, type: ER-10K}
  idler: {shaft: idler, type: ER-10K}
  output: {shaft: output, type: ER-10K}
