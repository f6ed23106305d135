package pdf

import (
	"bytes"
	"crypto/aes"
	blockmode "crypto/cipher"
	"crypto/md5"
	"crypto/rc4"
	"encoding/binary"
	"slices"
)

// A cipher opens a file that is encrypted with the empty password, as a file
// that anyone may read but not print is. It knows RC4 and 128-bit AES.
type cipher struct {
	key []byte
	aes bool
}

// emptyPassword is the standard's padding for a password, taken whole.
const emptyPassword = "\x28\xbf\x4e\x5e\x4e\x75\x8a\x41\x64\x00\x4e\x56\xff\xfa\x01\x08" +
	"\x2e\x2e\x00\xb6\xd0\x68\x3e\x80\x2f\x0c\xa9\xfe\x64\x53\x69\x7a"

// unlock returns nil if the empty password does not open the file.
func (d *document) unlock() *cipher {
	params := d.dict(d.trailer["Encrypt"])
	revision := d.number(params["R"])
	if d.name(params["Filter"]) != "Standard" || revision < 2 || revision > 4 {
		return nil
	}
	owner, _ := d.resolve(params["O"]).(string)
	user, _ := d.resolve(params["U"]).(string)
	var id string
	if ids := d.array(d.trailer["ID"]); len(ids) > 0 {
		id, _ = ids[0].(string)
	}
	size := max(clamp(d.number(params["Length"])/8, md5.Size), 5)
	if revision == 4 {
		size = md5.Size
	}

	seed := binary.LittleEndian.AppendUint32([]byte(emptyPassword+owner), uint32(int64(d.number(params["P"]))))
	seed = append(seed, id...)
	if revision == 4 && params["EncryptMetadata"] == keyword("false") {
		seed = append(seed, "\xff\xff\xff\xff"...)
	}
	key, proof, rounds := md5.Sum(seed), []byte(emptyPassword), 1
	if revision > 2 {
		for range 50 {
			key = md5.Sum(key[:size])
		}
		sum := md5.Sum([]byte(emptyPassword + id))
		proof, rounds = sum[:], 20
	}
	for round := range byte(rounds) {
		roundKey := slices.Clone(key[:size])
		for i := range roundKey {
			roundKey[i] ^= round
		}
		proof = applyRC4(roundKey, proof)
	}
	if !bytes.HasPrefix([]byte(user), proof) {
		return nil
	}
	method := d.dict(d.dict(params["CF"])[d.name(params["StmF"])])["CFM"]
	return &cipher{key[:size], d.name(method) == "AESV2"}
}

func (c *cipher) decrypt(id ref, gen int, data []byte) []byte {
	seed := append(slices.Clone(c.key), byte(id), byte(id>>8), byte(id>>16), byte(gen), byte(gen>>8))
	if !c.aes {
		key := md5.Sum(seed)
		return applyRC4(key[:min(len(seed), md5.Size)], data)
	}
	if len(data) < 2*aes.BlockSize {
		return nil
	}
	key := md5.Sum(append(seed, "sAlT"...))
	block, _ := aes.NewCipher(key[:]) // fails only on a key of another size
	out := slices.Clone(data[aes.BlockSize : len(data)/aes.BlockSize*aes.BlockSize])
	blockmode.NewCBCDecrypter(block, data[:aes.BlockSize]).CryptBlocks(out, out)
	return out[:len(out)-min(int(out[len(out)-1]), aes.BlockSize)]
}

func applyRC4(key, data []byte) []byte {
	stream, _ := rc4.NewCipher(key) // fails only on a key of another size
	out := make([]byte, len(data))
	stream.XORKeyStream(out, data)
	return out
}
