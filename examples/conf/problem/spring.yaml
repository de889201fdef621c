defaults:
  - command

about:
  summary: Fit a damped spring to a recording
name: spring
command: examples/simulate {stiffness} {damping}
timeout: 60
bounds:
  stiffness: [2, 6]
  damping: [0, 1]
x0: {stiffness: 3, damping: 0.5}
