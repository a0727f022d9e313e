package diag

import (
	"slices"

	"github.com/kply/kply/internal/support/version"
)

// Rule is what all warnings or notes of one code have in common.
type Rule struct {
	Code    Code
	Message string
	Hint    string
	// Corrected means that --corrected gives the right answer instead.
	Corrected bool
	// Mended says which release of kustomize gives it too, if any does.
	Mended Mend
	// Note means that this is no warning, and fails nothing under --strict.
	Note bool
	// Advice means that only check gives it.
	Advice bool
	// Error means that it is the code of errors.
	Error bool
	// Incomplete means that its errors say what was not checked at all, so that nothing waives them.
	Incomplete bool
}

// Mend is a release of kustomize that no longer has a quirk, in some Cases.
type Mend struct {
	In    version.Kustomize
	Cases Cases
}

// Cases is a part of what a code covers, in the words of the manual.
type Cases string

// The cases that a release has mended.
const (
	AllCases          Cases = "all cases"
	InnerDelimiters   Cases = "a delimiter inside a string"
	StringData        Cases = "a Secret's stringData"
	AdmissionPolicies Cases = "ValidatingAdmissionPolicy and its binding"
)

var rules = [...]Rule{
	// Something written has no effect.
	{
		Code:    UnmatchedPatch,
		Message: "patch target matches nothing",
		Hint:    "correct the target, or remove the patch",
	},
	{
		Code:    UnmatchedImage,
		Message: "images entry matches nothing",
		Hint:    "name is the image as the manifests have it at this point, without its tag",
	},
	{
		Code:    UnmatchedReplacement,
		Message: "replacement target matches nothing",
		Hint:    "correct the selector, or remove the target",
	},
	{
		Code:    DuplicateKey,
		Message: "key is repeated, and only one of them counts",
		Hint:    "join the two into one",
	},
	{
		Code:    UnknownKey,
		Message: "unknown key is ignored",
	},
	{
		Code:    KeyCase,
		Message: "key is written in the wrong case",
		Hint:    "other tools ignore or refuse such a key",
	},
	{
		Code:    ExtraDocument,
		Message: "only the first document is read",
		Hint:    "remove the --- line, or move what follows to a file of its own",
	},
	{
		Code:    UnknownBehavior,
		Message: "unknown behavior acts as create",
		Hint:    "use create, merge or replace",
	},
	{
		Code:    JoinedEntry,
		Message: "YAML reads these lines as one entry",
		Hint:    "indent every dash of the list alike",
	},
	{
		Code:      IgnoredDirective,
		Message:   "patch directive has no effect",
		Hint:      "use a JSON patch, or build with --corrected",
		Corrected: true,
	},
	{
		Code:    IgnoredSetting,
		Message: "setting has no effect",
		Mended:  Mend{version.Kustomize582, InnerDelimiters},
	},
	{
		Code:      SkippedImage,
		Message:   "images entry skips an image",
		Hint:      "set that image with a patch, or build with --corrected",
		Corrected: true,
		Mended:    Mend{version.Kustomize582, AllCases},
	},
	{
		Code:    SkippedFunction,
		Message: "function is not run",
		Hint:    "if you trust this tree to run programs, build with --enable-exec",
	},

	// Something is lost or leaks.
	{
		Code:      DroppedItem,
		Message:   "merge drops a list item",
		Hint:      "give every item all of its merge keys, or build with --corrected",
		Corrected: true,
	},
	{
		Code:      CollapsedItems,
		Message:   "list items with the same key collapse into one",
		Hint:      "give each item a key of its own",
		Corrected: true,
	},
	{
		Code:      MissingMergeKey,
		Message:   "patch item lacks its merge key",
		Hint:      "add the key that tells which item is meant",
		Corrected: true,
	},
	{
		Code:      LeakedDirective,
		Message:   "patch directive is printed as data",
		Hint:      "use a JSON patch, or build with --corrected",
		Corrected: true,
	},
	{
		Code:      SchemaReplaced,
		Message:   "custom schema switches off list merging for a built-in kind",
		Hint:      "add the kind to the schema, or build with --corrected",
		Corrected: true,
	},
	{
		Code:      LostField,
		Message:   "generator merge loses a field",
		Hint:      "repeat it in the generator, or build with --corrected",
		Corrected: true,
		Mended:    Mend{version.Kustomize582, StringData},
	},
	{
		Code:      DroppedAlias,
		Message:   "valuesInline drops an alias from the chart's values",
		Hint:      "move the inline values to additionalValuesFiles, or build with --corrected",
		Corrected: true,
	},
	{
		Code:      DroppedNull,
		Message:   "valuesInline drops a null, so the chart's default comes back",
		Hint:      "move the null to additionalValuesFiles, or build with --corrected",
		Corrected: true,
	},
	{
		Code:      DroppedVariable,
		Message:   "function does not get a variable whose value has a =",
		Hint:      "export it in the environment, or build with --corrected",
		Corrected: true,
	},
	{
		Code:      LostWrite,
		Message:   "replacement is thrown away",
		Hint:      "give the field a parent that the path can reach, or build with --corrected",
		Corrected: true,
	},

	// Something is probably unintended.
	{
		Code:    UnhashedReference,
		Message: "reference is left without its hash suffix",
		Hint:    "put both objects in one namespace",
	},
	{
		Code:    PartialMatch,
		Message: "selector matches by substring",
		Hint:    "the value is a regular expression: write it between ^ and $",
	},
	{
		Code:    EnvOrder,
		Message: "patch moves a variable ahead of one that it uses",
		Hint:    "list the used variable in the patch too, before this one",
	},
	{
		Code:    ImagelessContainer,
		Message: "patch adds a container with no image",
		Hint:    "name an existing container, or give this one an image",
	},
	{
		Code:      WrongReferent,
		Message:   "reference is pointed at the wrong object",
		Hint:      "give the objects different names to begin with, or build with --corrected",
		Corrected: true,
	},
	{
		Code:      AddedSelector,
		Message:   "labels give a selector to a Service with endpoints of its own",
		Hint:      "use labels without includeSelectors, or build with --corrected",
		Corrected: true,
	},
	{
		Code:      BroadReject,
		Message:   "reject excludes an object that matches only half of the entry",
		Hint:      "split the entry if either half is to count, or build with --corrected",
		Corrected: true,
	},
	{
		Code:      ChartNamespace,
		Message:   "namespace does not reach what a chart renders",
		Hint:      "set it in the chart's entry or with a patch, or build with --corrected",
		Corrected: true,
	},
	{
		Code:      ClusterScoped,
		Message:   "namespace is put on a cluster-scoped kind",
		Hint:      "take it off with a patch, or build with --corrected",
		Corrected: true,
		Mended:    Mend{version.Kustomize582, AdmissionPolicies},
	},

	// A value changes on its way through.
	{
		Code:      ChangedType,
		Message:   "value changes type",
		Hint:      "quote a string, set a number with a JSON patch, or build with --corrected",
		Corrected: true,
	},
	{
		Code:      NullString,
		Message:   "null becomes a string",
		Hint:      "write the value out, or remove the key with a JSON patch, or build with --corrected",
		Corrected: true,
	},
	{
		Code:      FoldedNewline,
		Message:   "folded string gains an empty line",
		Hint:      "write it with | instead of >",
		Corrected: true,
	},
	{
		Code:      RewrittenDate,
		Message:   "unquoted date is rewritten as a timestamp",
		Hint:      "quote it",
		Corrected: true,
	},
	{
		Code:      RoundedInteger,
		Message:   "large integer is rounded",
		Hint:      "quote it, or build with --corrected",
		Corrected: true,
	},
	{
		Code:      DoubleSuffix,
		Message:   "tagSuffix is applied twice",
		Hint:      "use newTag, or build with --corrected",
		Corrected: true,
	},
	{
		Code:      LinkedFields,
		Message:   "change spreads to fields that were set together with this one",
		Hint:      "change it where it was first set, or build with --corrected",
		Corrected: true,
	},

	// An apply would fail.
	{
		Code:    AnnotationTooLarge,
		Message: "annotations are too large for the API server",
		Hint:    "apply with --server-side",
	},
	{
		Code:    ImmutableField,
		Message: "field cannot be changed once it is set",
		Hint:    "delete the object and create it again",
	},

	// A diff leaves something out.
	{
		Code:    NotCompared,
		Message: "not compared",
	},
	{
		Code:    IgnoredInput,
		Message: "git ignores this input",
		Note:    true,
	},

	// Flux or Argo CD would go wrong, or does more than is shown.
	{
		Code:    UnsetVariable,
		Message: "variable is not set",
		Hint:    "set it, or give it a default: Flux 2.8 makes it empty, and Flux 2.9 fails",
	},
	{
		Code:    SharedObject,
		Message: "two units own one object",
		Hint:    "leave it to one: they undo each other's changes, and either may prune it",
	},
	{
		Code:    DroppedObject,
		Message: "the controller passes over this object",
		Hint:    "give it an apiVersion, and a name that stays a string",
	},
	{
		Code:    UnknownVariable,
		Message: "variable is not known here",
		Hint:    "supply it with --var or --given",
		Note:    true,
	},
	{
		Code:    UnknownData,
		Message: "shown without what the Flux Operator fills in",
		Hint:    "supply it with --given FILE",
		Note:    true,
	},
	{
		Code:    NotRendered,
		Message: "shown without the objects that it makes",
		Note:    true,
	},
	{
		Code:    UncheckedValues,
		Message: "a part of this values schema is not checked",
		Hint:    "run kply vendor, or allow --fetch",
		Note:    true,
	},
	{
		Code:    OtherHelm,
		Message: "the controller may render charts otherwise",
		Hint:    "leave out --helm-command, or name that version of helm",
		Note:    true,
	},
	{
		Code:    UnreadValue,
		Message: "the chart does not read this value",
	},
	{
		Code:    StaleDependency,
		Message: "the chart does not get the dependency that it lists",
		Hint:    "run helm dependency update, and commit what it changes",
	},
	{
		Code:    NoEntry,
		Message: "no entry leads to these units of Flux or Argo CD",
		Hint:    "give their cluster with --entry, or list it in kply.yaml",
		Note:    true,
	},
	{
		Code:    OtherRevision,
		Message: "this revision does not have the change",
		Hint:    "the cluster gets the change only once the revision has it",
		Note:    true,
	},
	{
		Code:    MisspeltUnit,
		Message: "this is no unit, so its objects are left out",
	},
	{
		Code:    NoCluster,
		Message: "not taken for a cluster",
		Hint:    "if a cluster starts there, give it with --entry, or list it in kply.yaml",
		Note:    true,
	},
	{
		Code:    NarrowedScope,
		Message: "this change makes kply see less",
		Hint:    "that takes effect once the change is merged",
		Note:    true,
	},

	// What a controller does with the objects.
	{
		Code:    NoNamespace,
		Message: "Flux gives no namespace to an object that has none",
		Hint:    "set targetNamespace, or namespace in the kustomization",
		Error:   true,
	},
	{
		Code:    RepeatedItem,
		Message: "server-side apply refuses this",
		Hint:    "remove one of the two, or change its key",
		Error:   true,
	},
	{
		Code:    TooLargeToApply,
		Message: "this is too large for client-side apply",
		Hint:    "give it, or its Application, the sync option ServerSideApply=true",
		Error:   true,
	},
	{
		Code:    NotDecrypted,
		Message: "nothing decrypts this unit's files",
		Hint:    "give it spec.decryption, which no Kustomization inherits",
		Error:   true,
	},
	{
		Code:    UnfilledPlaceholder,
		Message: "nothing fills this in",
		Hint:    "give the Kustomization a postBuild with the variable, or write the value out",
		Error:   true,
	},
	{
		Code:    FailingSync,
		Message: "the sync fails",
		Error:   true,
	},
	{
		Code:    EmptiedClaim,
		Message: "every sync deletes this claim, and creates it anew",
		Hint:    "remove Force=true, or Replace=true",
	},
	{
		Code:    ForbiddenByProject,
		Message: "the AppProject refuses this",
		Error:   true,
	},
	{
		Code:    UnchangedVersion,
		Message: "Flux does not notice this edit of a chart",
		Hint:    "raise the version, or set reconcileStrategy: Revision",
		Note:    true,
	},

	// The errors of check.
	{
		Code:       BuildFailed,
		Message:    "a folder does not build, or a unit does not render",
		Error:      true,
		Incomplete: true,
	},
	{
		Code:       MissingInput,
		Message:    "kply lacks an input to render a unit",
		Error:      true,
		Incomplete: true,
	},
	{
		Code:    InvalidObject,
		Message: "the API server would refuse an object",
		Error:   true,
	},

	// A valid object is not let in, or gets no pods.
	{
		Code:    PodSecurity,
		Message: "Pod Security would refuse a pod or a Namespace",
		Error:   true,
	},
	{
		Code:    DeniedByPolicy,
		Message: "a ValidatingAdmissionPolicy would deny an object",
		Error:   true,
	},
	{
		Code:    MayBeRefused,
		Message: "refused unless the cluster changes it first",
	},
	{
		Code:    PolicyWarning,
		Message: "the API server would warn",
		Note:    true,
	},
	{
		Code:    PolicyNotEvaluated,
		Message: "not evaluated",
		Note:    true,
	},
	{
		Code:    NameTooLong,
		Message: "name is too long",
	},

	// What the objects of a cluster need of each other.
	{
		Code:    MissingObject,
		Message: "nothing provides this",
		Hint:    "correct the name, declare it, or list it under external in kply.yaml",
	},
	{
		Code:    MissingKey,
		Message: "there is no such key",
		Hint:    "correct it, or add the key",
	},
	{
		Code:    MissingPort,
		Message: "there is no such port",
		Hint:    "correct it, or declare the port",
	},
	{
		Code:    UnmatchedSelector,
		Message: "selector matches nothing",
		Hint:    "give it the labels of the pods that it is for",
	},
	{
		Code:    RefusedReference,
		Message: "reference is not allowed",
	},
	{
		Code:    LateObject,
		Message: "on a new cluster this never arrives in time",
	},
	{
		Code:    DependencyCycle,
		Message: "units wait for each other",
		Hint:    "remove one of the dependencies of this cycle",
		Error:   true,
	},
	{
		Code:    ExternalObject,
		Message: "taken to come from outside the repository",
		Hint:    "if that is so, list each under external in kply.yaml",
		Note:    true,
	},

	// Advice, which only check gives.
	{
		Code:    StaleReference,
		Message: "reference is left behind by a rename or a move",
		Advice:  true,
	},
	{
		Code:    StaleGeneratedName,
		Message: "generated object no longer has this name",
		Hint:    "list the field under nameReference in a file of configurations, or set disableNameSuffixHash",
		Advice:  true,
	},
	{
		Code:    StaleCopy,
		Message: "replacement copies a value that is changed afterwards",
		Hint:    "move the replacement to the kustomization that changes it, or to a Component of one above",
		Advice:  true,
	},
	{
		Code:    BrokenSelector,
		Message: "label changes what a selector picks",
		Hint:    "set the label on both sides, with fields if need be, or on neither",
		Advice:  true,
	},
	{
		Code:    NarrowedSelector,
		Message: "label narrows a selector for the pods of other namespaces",
		Hint:    "use labels without includeSelectors, or write the selector with matchExpressions",
		Advice:  true,
	},
	{
		Code:    ExclusiveFields,
		Message: "patch leaves fields that exclude each other",
		Advice:  true,
	},
	{
		Code:    ShadowedData,
		Message: "stringData wins over the data that is set here",
		Hint:    "set the key under stringData",
		Advice:  true,
	},
	{
		Code:    EncodedCopy,
		Message: "copy neither decodes nor encodes base64",
		Hint:    "refer to the Secret with secretKeyRef, or copy from stringData or a ConfigMap",
		Advice:  true,
	},
	{
		Code:    EnvFileLine,
		Message: "line of an env file is not KEY=VALUE",
		Hint:    "write each key and its value on one line, or start the line with #",
		Advice:  true,
	},
	{
		Code:    EnvFileValue,
		Message: "env file makes more part of a value than a shell would",
		Advice:  true,
	},
	{
		Code:    InvalidImage,
		Message: "no node can pull this image",
		Hint:    "the form is NAME, NAME:TAG or NAME@sha256:DIGEST, with the name in lower case",
		Advice:  true,
	},
	{
		Code:    MisspeltPatchKey,
		Message: "replace adds a key beside a like one",
		Advice:  true,
	},
	{
		Code:    UnmatchableFieldSpec,
		Message: "field spec can never match",
		Advice:  true,
	},
	{
		Code:    IdlePatch,
		Message: "patch changes nothing",
		Hint:    "remove it, or if it pins a value add the comment # kply:ignore idle-patch",
		Advice:  true,
	},
	{
		Code:    OverwrittenPatch,
		Message: "what a patch writes is overwritten",
		Hint:    "remove it, or the one that overwrites it",
		Advice:  true,
	},
	{
		Code:    UnmatchedComponent,
		Message: "target of a Component matches in no build",
		Hint:    "correct it, or remove it; a Component sees only the resources and earlier Components of its parent",
		Advice:  true,
	},
	{
		Code:    UnreadManifest,
		Message: "nothing reads this file",
		Hint:    "list it in the kustomization, or remove it",
		Advice:  true,
	},
	{
		Code:    KustomizeUpgrade,
		Message: "a newer kustomize changes an immutable field",
		Advice:  true,
		Note:    true,
		Hint:    "to keep it, add to this entry fields: [{kind: StatefulSet, path: 'spec/volumeClaimTemplates[]/metadata/labels', create: true}]",
	},

	{
		Code:    NotPortable,
		Message: "kustomize does not build this the same way",
	},
	{
		Code:    Deprecated,
		Message: "deprecated",
		Note:    true,
	},
	{
		Code:    NoSchema,
		Message: "not validated",
		Hint:    "pass the CRDs with --schema",
		Note:    true,
	},
	{
		Code:    NotChecked,
		Message: "not checked",
		Note:    true,
	},
	{
		Code:    UnknownAPI,
		Message: "not in the built-in schemas",
		Hint:    "if the cluster's release has it, pass its CRDs with --schema",
	},
	{
		Code:    OtherRelease,
		Message: "valid only in another release",
		Hint:    "name the cluster's with --kube-version or --flux-version, or pass its CRDs with --schema",
		Note:    true,
	},
}

// Rules returns the row of every code.
func Rules() []Rule { return slices.Clone(rules[:]) }

// RuleOf returns the row of a code, or the zero Rule if there is no such code.
func RuleOf(code Code) Rule {
	for _, rule := range rules {
		if rule.Code == code {
			return rule
		}
	}
	return Rule{}
}
