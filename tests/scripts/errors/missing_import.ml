import "absent.ml"
