package kply_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/kply/kply"
)

func ExampleDiff() {
	options := kply.DiffOptions{Options: kply.Options{FS: os.DirFS("examples/shop")}}
	result, err := kply.Diff(context.Background(), "overlays/staging", "overlays/production", options)
	if err != nil {
		log.Fatal(err)
	}
	for _, object := range result.Builds[0].Objects {
		for _, field := range object.Fields {
			if field.Path == "spec.replicas" {
				fmt.Println(object.Ref, field.Before, "->", field.After, filepath.ToSlash(field.Source.String()))
			}
		}
	}
	// Output: deployment.apps/prod-web 1 -> 3 overlays/production/kustomization.yaml:18:10
}

// With no revision, no folders and no Clusters, it compares what a bare kply diff does.
func ExampleDiffAgainst() {
	result, err := kply.DiffAgainst(context.Background(), "", nil, kply.DiffOptions{KeepGoing: true})
	if result == nil {
		log.Fatal(err)
	}
	// What does not build is in the comment too.
	if err := result.WriteAs(os.Stdout, kply.FormatMarkdown); err != nil {
		log.Fatal(err)
	}
}

func ExampleFindAffected_folders() {
	changed := []string{"examples/shop/components/monitoring/metrics.yaml"}
	result, err := kply.FindAffected(context.Background(), kply.AffectedOptions{Files: changed, Roots: []string{"examples/shop"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, dir := range result.Folders {
		fmt.Println(filepath.ToSlash(dir))
	}
	// Output: examples/shop/overlays/production
}

func ExampleDeps() {
	deps, err := kply.Deps(context.Background(), "overlays/production", kply.Options{FS: os.DirFS("examples/shop")})
	if err != nil {
		log.Fatal(err)
	}
	for _, included := range deps.Includes {
		fmt.Println(filepath.ToSlash(included.Dir), "reads", len(included.Files), "files")
	}
	fmt.Println(len(deps.AllFiles()), "in all")
	// Output:
	// base reads 4 files
	// components/monitoring reads 2 files
	// 10 in all
}

func ExampleExplain() {
	explanation, err := kply.Explain(context.Background(), "overlays/production", "Deployment/web",
		kply.ExplainOptions{Options: kply.Options{FS: os.DirFS("examples/shop")}, Field: "spec.replicas"})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, step := range explanation.Steps {
		fmt.Println(step.Action, "line", step.Line, "left", step.Value)
	}
	// Output:
	// resources line 11 left 1
	// replicas line 18 left 3
}
