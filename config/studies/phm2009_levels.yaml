title: Tooth damage levels on the PHM 2009 gearbox
description: >-
  A healthy, a chipped and a broken 24-tooth helical gear on the idler shaft, from the input-side
  accelerometer and the tachometer.
credit: PHM Society, 2009 data challenge.
notes:
  - >-
    Each class is one assembly of the gearbox, so a model may be recognising the assembly and not
    the damage. The assembly with the broken gear also has a damaged idler bearing.

recordings:
  sheet: ../sheets/phm2009.csv
  select: {case: [helical 1, helical 2, helical 5], sensor: input}
  label: case
  rename: {helical 1: healthy, helical 2: chipped, helical 5: broken}
machine: ../machines/phm2009_helical.yaml
window: {turns: 15}
classes: [healthy, chipped, broken]

features:
  gear: {shaft: idler}

models:
  default:
    steps: [HealthyReference, LMClassifier]
  lm_momentum:
    # HealthyReference turns the moments into FM4*, NA4 and NB4.
    features: &eight [gear.FM0, gear.FM4, gear.ER, gear.M6A, gear.M8A, "gear.*_m[24]"]
    steps:
      - HealthyReference
      - LMClassifier: {mode: paper, class_order: [healthy, chipped, broken]}
  forest:
    features: *eight
    steps: [HealthyReference, ForestClassifier]

splits:
  paper: {kind: fixed, train: {repeat: 1}, within: [speed, load]}
  speed: {kind: hold_out}
  load: {kind: hold_out}
seeds: 5
