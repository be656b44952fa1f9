algorithm wild(H, S, rate = 1e200) { H[[rate * rate]] }
wild(Polynomial(0), examples([1], [1]))
