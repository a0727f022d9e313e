package resmap_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/kply/kply/loader"
	"github.com/kply/kply/resmap"
)

func ExampleOf() {
	objects, err := loader.Parse("web.yaml", []byte("{metadata: {name: web}, kind: Service, apiVersion: v1}"))
	if err != nil {
		log.Fatal(err)
	}
	m, err := resmap.Of(objects...)
	if err != nil {
		log.Fatal(err)
	}
	stream, err := m.YAML(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(stream))
	// Output:
	// apiVersion: v1
	// kind: Service
	// metadata:
	//   name: web
}

func TestErrorsNameTheObject(t *testing.T) {
	const a = "kind: A\nmetadata: {name: a}\n"
	for text, want := range map[string]string{
		a + "---\n" + a: `A "a" is defined twice`,
		a + "x: .inf\n": `A "a": the value of "x": expected a finite number`,
		"kind: A\nmetadata: {name: a, annotations: [b]}\n": `A "a": expected a map of annotations`,
	} {
		objects, err := loader.Parse("f", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		m, err := resmap.Of(objects...)
		if err == nil {
			_, err = m.YAML(t.Context())
		}
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
