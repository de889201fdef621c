# @package _global_
budget: 25d
