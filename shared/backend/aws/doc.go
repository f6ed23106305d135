// Package aws is the AWS backend: the ports on DynamoDB, S3 and SQS, and the handlers that run the stages in Lambda. It
// only stores and delivers, and leaves every decision to the stages. It may import any package of shared but backend
// and backend/local. The command line links it, so it does nothing at init.
package aws
