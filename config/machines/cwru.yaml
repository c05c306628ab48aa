# The motor of the Case Western Reserve University Bearing Data Center.
shafts: [motor]
bearings:
  drive_end: {shaft: motor, type: 6205}
  fan_end: {shaft: motor, type: 6203}
