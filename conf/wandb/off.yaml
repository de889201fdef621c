defaults:
  - offline
  - _self_

enabled: false
