domain Visitor = {age: real, city: {"Kiel", "Hanoi", "Prague"}}
print(dim(Visitor), features(Visitor, {city: "Prague", age: 30}), features(Visitor, (5, "Kiel")))

hypothesis Both : Visitor -> real^4 {
  fn predict(x) = [x.age, len(x), x[3], [1, 10, 20, 30] @ x]
}
let h = member(Both)
print(h({age: 2, city: "Hanoi"}), h((2, "Hanoi")), h([2, "Hanoi"]))
print(predict(h, [(2, "Hanoi"), (3, "Kiel")]))
