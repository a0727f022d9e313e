apiVersion: v2
name: dependencies
version: 1.0.0
dependencies:
- {name: part, version: ^1.0.0, alias: first, condition: "first.enabled,global.enabled", import-values: [shared, {child: table, parent: imported}]}
- {name: part, version: ^1.0.0, alias: second, condition: second.enabled}
- {name: packed, version: 1.0.0, tags: [extra, more]}
- {name: other-version, version: 2.0.0, alias: renamed}
