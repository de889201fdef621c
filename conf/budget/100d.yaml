# @package _global_
budget: 100d
