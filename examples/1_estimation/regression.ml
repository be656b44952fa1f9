# Regression estimates a function with real values, and the loss decides which function.
#
# At each x the label has a whole distribution, and a prediction is one number. The squared loss is
# least at its mean, the absolute loss at its median, and the pinball loss at a quantile. Where the
# noise is lopsided, as delays are, these are three different answers to three different questions.

# A journey takes 2 minutes a kilometre, plus a delay of 1 minute a kilometre on average.
distribution Journeys {
  distance ~ uniform(1, 10)
  delay ~ exponential(1)
  (distance, distance * (2 + delay))
}

hypothesis Paces : real -> real {
  param pace in real
  fn predict(distance) = pace * distance
}

let S = sample(Journeys, 5000)
let questions = [
  {loss: absolute, answer: "the median", theory: 2 + log(2)},
  {loss: squared, answer: "the mean", theory: 2 + 1},
  {loss: pinball(q = 0.9), answer: "enough 9 times in 10", theory: 2 + log(10)},
]
let fits = [erm(Paces, question.loss, S) for question in questions]

print("Minutes to allow for each kilometre, learned from the same journeys:")
print(table([with(question, learned = h.pace) for (question, h) in zip(questions, fits)], digits = 3))
plot(S[1..200], fits, names = ["journeys", "median", "mean", "9 in 10"], x = "kilometres", y = "minutes",
  title = "Three losses, three lines")

for (question, h) in zip(questions, fits) { assert_close(h.pace, question.theory, tolerance = 0.05) }
