map: {a: 1, b: {c: 2}}
list: [1, 2]
word: a
global: {a: top, map: {a: top}}
inner: {global: {a: for-inner, b: for-inner}}
