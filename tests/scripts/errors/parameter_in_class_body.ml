hypothesis H : real -> real {
  param k in real
  let twice = 2 * k
}
