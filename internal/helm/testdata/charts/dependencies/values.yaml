first: {word: one}
second: {enabled: false}
tags: {extra: false}
imported: {a: parent}
