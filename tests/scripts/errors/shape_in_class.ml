domain Flower = {length: real, width: real, colour: {"red", "blue", "white"}}
hypothesis Softmax : Flower -> 1..3 {
  param W in real^(3, 4)
  bias b in real^3
  fn score(x) = W @ x + b
}
