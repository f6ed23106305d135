// Command fetch is the Lambda function that visits the hosts that its tickets name.
package main

import "github.com/weftcrawl/weft/shared/backend/aws"

func main() {
	aws.Start(func(f *aws.Function) any { return f.Fetch })
}
