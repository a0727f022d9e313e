package suite

import (
	"strings"
	"testing"

	"github.com/kply/kply"
)

// TestConsequences has a line for each object that is destroyed or spared: its kind and name, its fate, and DATA if that is at stake.
func TestConsequences(t *testing.T) {
	forEachStory(t, "consequences", func(c checkout) (fates []string) {
		result, err := kply.DiffAgainst(c.Context(), "HEAD", nil, kply.DiffOptions{Clusters: storyCluster()})
		c.must(err)
		if !result.Fails(kply.FailOnChange) {
			c.Error("the story changes nothing")
		}
		losesData := false
		for _, build := range result.Builds {
			for _, object := range build.Objects {
				words := []string{object.Ref.Kind + "/" + object.Ref.Name, string(object.Destroys) + string(object.Spared)}
				if object.DataAtStake != "" {
					words = append(words, "DATA")
					losesData = true
				}
				if words[1] != "" {
					fates = append(fates, strings.Join(words, " "))
				}
			}
		}
		if result.Fails(kply.FailOnDataLoss) != (losesData || result.NotCompared != nil) {
			c.Errorf("data is at stake: %t, and Fails says the opposite", losesData)
		}
		return fates
	})
}
