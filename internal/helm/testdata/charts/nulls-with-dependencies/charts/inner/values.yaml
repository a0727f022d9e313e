own: null
fromParent: 1
kept: 1
map: {a: 1, c: null}
