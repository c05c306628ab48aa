title: Chip levels on a simulated gearbox
description: >-
  The experiment of Zhang, Xiao and Kang (2014) on a simulation of their rig: a chip 2, 5 or 10 mm
  wide on one tooth of the 64-tooth gear, told apart by eight indicators of the revised synchronous
  average.
notes:
  - >-
    The authors' recordings are not public. Tooth counts, speeds, loads and record counts are
    theirs; the vibration model and its constants are ours, so scores here say nothing of their rig.

simulation:
  gear: intermediate_64T
  levels: {healthy: 0, slight: 2, medium: 5, severe: 10}
  speeds: [800, 1000, 1200]
  loads: [10, 15, 20]
  records: 60
machine: ../machines/gear_rig.yaml
classes: [healthy, slight, medium, severe]

features:
  gear: {shaft: intermediate}

models:
  default:
    steps: [HealthyReference, LMClassifier]
  lm_momentum:
    # HealthyReference turns the moments into FM4*, NA4 and NB4.
    features: &eight [gear.FM0, gear.FM4, gear.ER, gear.M6A, gear.M8A, "gear.*_m[24]"]
    steps:
      - HealthyReference
      - LMClassifier: {mode: paper, class_order: [healthy, slight, medium, severe]}
  forest:
    features: *eight
    steps: [HealthyReference, ForestClassifier]

splits:
  paper: {kind: fixed, train: {repeat: 1}, within: [speed, load]}
  speed: {kind: hold_out}
  load: {kind: hold_out}
seeds: 3

quick:
  seeds: 1
  simulation: {speeds: [1000, 1200], loads: [10, 20], records: 12}
