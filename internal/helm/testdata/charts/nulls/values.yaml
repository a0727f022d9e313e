top: null
kept: 1
map: {inner: null, kept: 1, deep: {inner: null}}
list: [null, {inner: null}]
global: {nothing: null, kept: 1}
inner: {fromParent: null, map: {a: null}}
