algorithm average(H, S, steps = 2) {
  for i in 1..steps { yield H[[i]] }
  H[[mean(S.y)]]
}
let S = examples([0, 0], [1, 5])
let A = average(Polynomial(0), steps = 3)
print(A, kind(A), A(S).w, [h.w[1] for h in iterates(A, S)], len(iterates(A(steps = 1), S)))

hypothesis Middle : real -> real {
  bias c in real
  fn predict(x) = c
  fn minimize(L, S) = if L == squared { member(Middle, c = mean(S.y)) } else { nil }
}
print(erm(Middle, squared, S).fit)
assert_close(erm(Middle, pinball(q = 0.9), S).c, 5, 1e-6)
