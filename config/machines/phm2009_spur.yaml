# The gearbox of the PHM Society's 2009 data challenge, with its spur gears.
shafts: [input, idler, output]
gear_pairs:
  - {shafts: [input, idler], teeth: [32, 96]}
  - {shafts: [idler, output], teeth: [48, 80]}
bearings:
  input: {shaft: input, type: ER-10K}
  idler: {shaft: idler, type: ER-10K}
  output: {shaft: output, type: ER-10K}
