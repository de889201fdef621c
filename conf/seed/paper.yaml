# @package _global_
# With BBOB, these give COCO's instances 1 to 15.
seed: range(15)
