hypothesis H {
}
