word: own
table: {a: child, b: child}
exports: {shared: {exported: true}}
