hypothesis H : real -> {0, 1} {
  fn predict(x) = floor(x)
}
print(predict(member(H), [0.5, 1.5, 2.5]))
