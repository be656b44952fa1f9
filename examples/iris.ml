# Learning to tell three species of iris from four measurements of a flower.
# A domain, a label set and a class are declared as a textbook would; erm finds the best member.

domain Flower = {sepal_length: real, sepal_width: real, petal_length: real, petal_width: real}
labels Species = {"setosa", "versicolor", "virginica"}

hypothesis Softmax : Flower -> Species {
  param W in real^(3, 4)
  bias b in real^3
  fn score(x) = W @ x + b
}

let (train, test) = split(dataset("iris"), 0.7)
let h = erm(Softmax, cross_entropy, train, l2 = 0.001)

print(explain(Softmax, cross_entropy, l2 = 0.001))
print(format("Mistakes: {:.3f} of {} training flowers, {:.3f} of {} others.",
  risk(h, zero_one, train), len(train), risk(h, zero_one, test), len(test)))
print("A flower of 5.1, 3.5, 1.4 and 0.2 cm is", h([5.1, 3.5, 1.4, 0.2]))
