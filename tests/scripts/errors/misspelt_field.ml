print({weight: 1}.wieght)
