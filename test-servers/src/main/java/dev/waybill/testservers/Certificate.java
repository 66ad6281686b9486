package dev.waybill.testservers;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;

/**
 * A fresh self-signed certificate, valid for {@link Ports#HOST} and for no name.
 *
 * @param keyStore it and its key, as PKCS #12 under {@link #PASSWORD}
 * @param pem it alone, for clients to trust
 */
record Certificate(Path keyStore, Path pem) {
    static final String PASSWORD = "throwaway";

    static Certificate generate(Folder folder) {
        Path keyStore = folder.resolve("server.p12");
        Child keytool = new Child(
                List.of(
                        "sh",
                        "-c",
                        "\"$0\" -genkeypair -alias server -keyalg EC -dname CN=test-server -ext san=ip:$1"
                                + " -keystore \"$2\" -storepass $3 && echo generated",
                        Child.jdkTool("keytool"),
                        Ports.HOST,
                        keyStore.toString(),
                        PASSWORD),
                folder.resolve("keytool.log"));
        keytool.start();
        keytool.awaitOutput("generated");
        try {
            byte[] encoded = KeyStore.getInstance(keyStore.toFile(), PASSWORD.toCharArray())
                    .getCertificate("server")
                    .getEncoded();
            String pem = "-----BEGIN CERTIFICATE-----\n"
                    + Base64.getMimeEncoder().encodeToString(encoded) + "\n-----END CERTIFICATE-----\n";
            return new Certificate(keyStore, folder.write("ca.pem", pem));
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("Could not read the certificate that keytool made.", e);
        }
    }
}
