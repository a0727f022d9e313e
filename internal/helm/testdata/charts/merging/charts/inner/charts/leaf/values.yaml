global: {c: leaf, d: leaf}
