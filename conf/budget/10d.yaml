# @package _global_
budget: 10d
