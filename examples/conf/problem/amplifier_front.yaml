defaults:
  - amplifier

about:
  summary: The trade-off between an amplifier's gain and its power
name: amplifier_front
objective: {gain: max, power: min}
maximize: false
constraints:
  - gain >= 10 # a limit on an objective says what is of interest
  - power <= 0.01
  - bandwidth >= 5e5
  - headroom >= 2
x0: {R1: 5e5, R2: 4e4, RC: 1e4, RE: 50, transistor: fast} # a design that works
