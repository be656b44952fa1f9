# Sums and squares leave the range of numbers here, but the answers do not.
for size in [1e-300, 1e-200, 1e200, 3e307] {
  assert_close([mean([3, 5] * size), std([1, 5] * size), norm([3, 4] * size)] / size, [4, 2, 5])
}
assert_close(std([[1e200, 1, 7], [5e200, 3, 7]], axis = 1) / [1e200, 1, 1], [2, 1, 0])
assert_close(std(single([1e30, 5e30])) / 1e30, 2, 1e-6)
assert_close(variance([-1e154, 1e154]) / 1e308, 1)
print(variance([1.7e308, 1.7e308]), mean([1, inf]), mean([1, nan]), std([0, 0]), std(3))
