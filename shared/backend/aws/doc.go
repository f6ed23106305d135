// Package aws is weft's home on AWS: the ports on DynamoDB, S3 and SQS, and the handlers that run
// the stages in Lambda. It only persists and delivers; every decision is the stages'.
// It may import any package of shared but local. The command line links it, so it does nothing at init.
package aws
