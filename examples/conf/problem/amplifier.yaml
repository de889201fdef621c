defaults:
  - command

about:
  summary: The most gain from one transistor, simulated by ngspice
name: amplifier
command: ngspice -b examples/amplifier/amp.cir
template: examples/amplifier/amp.cir
files: [examples/amplifier/models.lib]
timeout: 60
variables:
  R1: log(5e4, 1e6)
  R2: log(5e3, 1e5)
  RC: log(1e3, 3e4)
  RE: log(10, 1e3)
  transistor: choice(strong, fast)
objective: gain # in dB
maximize: true
constraints:
  - power <= 0.01 # watts
  - bandwidth >= 5e5 # hertz
  - headroom >= 2 # volts across the transistor
