package crawler

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3assets"

	"github.com/weftcrawl/weft/shared/model"
)

const (
	functionsPackage = "github.com/weftcrawl/weft/functions/"
	// Lambda runs a function as a user who does not own its files, so their modes must not depend on the umask.
	binaryMode, dataMode fs.FileMode = 0o755, 0o644
)

// modesHash goes into each asset's hash, which leaves out the files' modes. Without it, the CDK would reuse an asset
// with the same bytes and other modes.
func modesHash() *string { return new(fmt.Sprint(binaryMode, dataMode)) }

// binary returns the path of a function's bootstrap, which it builds unless the functions are prebuilt.
func (p Props) binary(stage model.Stage, arch Arch) (string, error) {
	path := filepath.Join(cmp.Or(p.Prebuilt, p.buildDir), string(arch), string(stage), "bootstrap")
	if p.Prebuilt != "" {
		return path, nil
	}
	// The binary records no commit, so one whose code is unchanged keeps its hash and is not deployed again.
	build := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w", "-buildvcs=false", "-tags", "lambda.norpc",
		"-o", path, functionsPackage+string(stage))
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+string(arch))
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the %s function: %w\n%s"+
			"Run the app from within its Go module, after go mod tidy, or set Prebuilt", stage, err, out)
	}
	return path, nil
}

// pack makes a folder under parent with a function's binary and the given files.
func (p Props) pack(parent string, stage model.Stage, arch Arch, files map[string][]byte) (string, error) {
	path, err := p.binary(stage, arch)
	if err != nil {
		return "", err
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("reading the %s function, which make functions ARCH=%s builds: %w", stage, arch, err)
	}
	dir := filepath.Join(parent, string(stage))
	write := func(name string, data []byte, mode fs.FileMode) error {
		return errors.Join(os.WriteFile(filepath.Join(dir, name), data, mode), os.Chmod(filepath.Join(dir, name), mode))
	}
	err = errors.Join(os.Mkdir(dir, 0o755), write("bootstrap", binary, binaryMode))
	for name, data := range files {
		err = errors.Join(err, write(name, data, dataMode))
	}
	return dir, err
}

func zipOf(dir string) awslambda.Code {
	hash := awscdk.FileSystem_Fingerprint(&dir, &awscdk.FingerprintOptions{ExtraHash: modesHash()})
	return awslambda.Code_FromAsset(&dir, &awss3assets.AssetOptions{AssetHash: hash})
}
