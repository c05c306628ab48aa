# An example of a two-stage planetary gearbox, after the rig of Wang et al. (2019). The tooth counts
# are inferred from one of its recordings, and the numbers of planets are assumed.
shafts: [input, middle, output]
planetary_stages:
  first: {sun: input, carrier: middle, sun_teeth: 20, ring_teeth: 100, planets: 3}
  second: {sun: middle, carrier: output, sun_teeth: 28, ring_teeth: 100, planets: 4}
