package kply_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/kply/kply"
)

// production is a cluster of the example. That is no repository of its own, so Sources says where its source is.
func production() kply.Cluster {
	return kply.Cluster{
		Entries: []string{"examples/flux-fleet/clusters/production"},
		GitOps:  kply.GitOps{Sources: map[string]string{"GitRepository/flux-system": "examples/flux-fleet"}},
	}
}

func ExampleRender() {
	cluster := production()
	rendering, err := kply.Render(context.Background(), cluster.Entries, kply.RenderOptions{GitOps: cluster.GitOps})
	if err != nil {
		log.Fatal(err)
	}
	for _, unit := range rendering.Units {
		fmt.Println(unit.Name, "starts with", unit.Resources()[0].Id().Kind)
	}
	// Output:
	// flux-system starts with Kustomization
	// infrastructure starts with Namespace
	// web starts with Deployment
}

func ExampleRendering_WriteAs() {
	cluster := production()
	rendering, err := kply.Render(context.Background(), cluster.Entries, kply.RenderOptions{GitOps: cluster.GitOps})
	if err != nil {
		log.Fatal(err)
	}
	if err := rendering.WriteAs(os.Stdout, kply.FormatTree); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Kustomization/flux-system/flux-system     4 objects
	// Kustomization/flux-system/infrastructure  1 object
	// Kustomization/flux-system/web             2 objects
}

func ExampleCheck() {
	result, err := kply.Check(context.Background(), kply.CheckOptions{Clusters: []kply.Cluster{production()}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("checked:", len(result.Units), "not checked:", len(result.NotChecked), "failed:", result.Failed())
	// Output:
	// checked: 3 not checked: 0 failed: false
}

func ExampleFindAffected() {
	result, err := kply.FindAffected(context.Background(), kply.AffectedOptions{
		Files:    []string{"examples/flux-fleet/apps/web/web.yaml"},
		Clusters: []kply.Cluster{production()},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Units)
	// Output:
	// [Kustomization/flux-system/web]
}

func ExampleExplainInCluster() {
	explanation, err := kply.ExplainInCluster(context.Background(), production(), "Deployment/web", kply.ExplainOptions{Field: "spec.replicas"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(explanation.Unit)
	for _, step := range explanation.Steps {
		fmt.Println(step.Action, "left", step.Value)
	}
	// Output:
	// Kustomization/flux-system/web
	// resources left 1
	// patches left 3
}
