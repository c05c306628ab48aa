# The two-stage gearbox of Zhang, Xiao and Kang (2014). The chipped gear has 64 teeth.
shafts: [input, intermediate, output]
gear_pairs:
  - {shafts: [input, intermediate], teeth: [35, 64]}
  - {shafts: [intermediate, output], teeth: [18, 81]}
