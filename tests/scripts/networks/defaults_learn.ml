# With no settings each method must learn a small raw table, through dropout too.
let S = dataset("iris")
network Net : S.domain -> S.labels { input |> dense(8, relu) |> dropout(0.1) |> dense(3) }
print([risk(A(Net, cross_entropy, S), zero_one, S) < 0.1 for A in [sgd, adam, gradient_descent]])

# Grams saturate the scores at the start. A guess at random has a risk of log(3).
let P = complete(dataset("penguins"))
print([risk(A(Linear, cross_entropy, P), cross_entropy, P) < log(3) for A in [sgd, adam, natural_gradient]])
