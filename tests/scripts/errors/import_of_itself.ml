import "import_of_itself.ml"
