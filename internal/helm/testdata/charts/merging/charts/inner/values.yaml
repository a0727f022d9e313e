global: {a: inner, c: inner, map: {a: inner, b: inner}}
