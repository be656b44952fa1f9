let area = r ** 2
