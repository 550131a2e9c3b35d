package io.snapfeed.archive;

import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;

/** An Ed25519 private key, which signs checkpoints. */
public final class SigningKey {
  private static final String LABEL = "PRIVATE KEY";

  /** A new private key, and the public key that goes with it. */
  public record Pair(SigningKey signing, VerifyingKey verifying) {}

  private final PrivateKey key;

  private SigningKey(PrivateKey key) {
    this.key = key;
  }

  public static Pair generate() {
    try {
      var pair = KeyPairGenerator.getInstance(VerifyingKey.ALGORITHM).generateKeyPair();
      return new Pair(new SigningKey(pair.getPrivate()), new VerifyingKey(pair.getPublic()));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This Java platform lacks Ed25519", e);
    }
  }

  public static SigningKey load(Path file) {
    return new SigningKey(
        Pem.load(file, LABEL, (keys, der) -> keys.generatePrivate(new PKCS8EncodedKeySpec(der))));
  }

  public String toPem() {
    return Pem.write(LABEL, key.getEncoded());
  }

  byte[] sign(byte[] message) {
    try {
      Signature signature = Signature.getInstance(VerifyingKey.ALGORITHM);
      signature.initSign(key);
      signature.update(message);
      return signature.sign();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This Java platform lacks Ed25519", e);
    }
  }
}
