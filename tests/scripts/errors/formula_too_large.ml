# Each turn of the loop is a branch, so the formula passes its limit. It still has a risk.
hypothesis Long : real -> real {
  param w in real
  fn predict(x) {
    var total = w
    for i in 1..200_001 { if x > i { total += 1 } }
    total
  }
}
let S = examples([2.5], [0])
print(risk(member(Long, w = 1), squared, S))
erm(Long, squared, S)
