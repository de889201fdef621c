defaults:
  - custom

about:
  summary: A (1+1) evolution strategy
target: examples/my_method.py:search
step: 2.0
