package gitops

// Transition is what it means to a controller that a unit goes from one state to another.
type Transition struct {
	// Reinstalls holds if it takes down all that the unit has installed, and then installs anew.
	Reinstalls Reason
	// Strands means that it then misses the objects which name no namespace, since it looks for them in another.
	Strands bool
	// Leaves holds if the objects go to another cluster. Nothing removes those in the old one.
	Leaves Reason
	// IgnoresFiles holds if it would not notice an edit of the files that the unit reads.
	IgnoresFiles Reason
}

// TransitionTo compares a unit with what it has become. Neither need be rendered.
func (u *Unit) TransitionTo(now *Unit) Transition { return u.controller.Transition(u, now) }
