defaults:
  - command

about:
  summary: The compiler's flags that make a program fastest
name: flags
command: examples/flags/time.sh -O{level} {unroll} {math} {native}
files: [examples/flags/kernel.c]
variables:
  level: int(0, 3)
  unroll: choice("", "-funroll-loops") # an empty choice gives no argument
  math: choice("", "-fno-math-errno", "-ffast-math")
  native: choice("", "-march=native")
objective: seconds # as the script prints it; otherwise it would be the time of the whole command
noisy: true
