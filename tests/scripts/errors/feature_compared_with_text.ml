hypothesis H : real * {"a", "b"} -> real {
  fn predict(x) = if x[2] == "a" { x[1] } else { 0 }
}
