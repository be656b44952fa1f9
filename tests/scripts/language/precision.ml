let third = single([1]) / 3
print(third, third * 3, third + [0], third[1] == 1 / 3)
print([third, third] * ([1] > 0))
