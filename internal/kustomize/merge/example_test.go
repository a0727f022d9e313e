package merge_test

import (
	"fmt"
	"log"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/merge"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/node"
)

// The comment at the top of keyed.go follows this merge step by step.
func ExampleApply_ports() {
	const service = `
apiVersion: v1
kind: Service
spec:
  ports:
  - {port: 80, protocol: TCP}
  - {port: 53, protocol: UDP}
  - {port: 9090, protocol: TCP}
`
	const patch = `
spec:
  ports:
  - {port: 53, protocol: UDP, targetPort: 5353}
  - {port: 443, protocol: TCP}
  - {port: 80, nodePort: 30080}
`
	for _, corrected := range []bool{false, true} {
		rep := &diag.Reporter{Corrected: corrected}
		merged, err := merge.Apply(parse(log.Default(), service), parse(log.Default(), patch), nil, rep)
		if err != nil {
			log.Fatal(err)
		}
		ports, err := yaml.Marshal(node.Get(merged, "spec", "ports"))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("corrected: %t, warnings: %v\n%s", corrected, rep.Codes(), ports)
	}
	// Output:
	// corrected: false, warnings: [dropped-item]
	// - {port: 443, protocol: TCP}
	// - {port: 80, protocol: TCP}
	// - {port: 53, protocol: UDP, targetPort: 5353}
	// - {port: 9090, protocol: TCP}
	// corrected: true, warnings: []
	// - {port: 443, protocol: TCP}
	// - {port: 80, protocol: TCP, nodePort: 30080}
	// - {port: 53, protocol: UDP, targetPort: 5353}
	// - {port: 9090, protocol: TCP}
}
