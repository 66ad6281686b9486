package dev.waybill.testservers.servicebus;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The namespace's shared access keys and bearer tokens, one of each for every set of rights, and their checking. */
final class Keys {
    private static final String SIGNATURE = "SharedAccessSignature ";
    private static final String BEARER = "Bearer ";
    private static final SecureRandom RANDOM = new SecureRandom();

    record Key(String name, String secret, String bearerToken, Set<Right> rights) {}

    /** Rights over a path and all below it, until a second of the wall clock. */
    record Grant(String scope, Set<Right> rights, long expires) {
        boolean covers(String path) {
            return scope.isEmpty() || (Names.fold(path) + "/").startsWith(scope + "/");
        }

        boolean allows(Right right, String path) {
            return (rights.contains(right) || rights.contains(Right.MANAGE)) && covers(path) && !hasExpired();
        }

        boolean hasExpired() {
            return expires <= Instant.now().getEpochSecond();
        }
    }

    private final Map<String, Key> byName = new HashMap<>();

    Key with(Set<Right> rights) {
        String name = rights.contains(Right.MANAGE)
                ? "RootManageSharedAccessKey"
                : rights.stream().map(Right::name).sorted().collect(Collectors.joining("-"));
        return byName.computeIfAbsent(name, unused -> new Key(name, randomText(), randomText(), rights));
    }

    /** What a token is good for, once it has proved genuine, current and meant for the path. */
    Grant verify(String token, String path) {
        Grant grant = token.startsWith(SIGNATURE)
                ? verifySignature(token.substring(SIGNATURE.length()))
                : verifyBearer(token.startsWith(BEARER) ? token.substring(BEARER.length()) : token);
        if (grant.hasExpired()) {
            throw Refusal.Reason.UNAUTHORIZED.because("ExpiredToken: The token has expired.");
        }
        if (!grant.covers(path)) {
            throw Refusal.Reason.UNAUTHORIZED.because("InvalidAudience: The token is not for '" + path + "'.");
        }
        return new Grant(Names.fold(path), grant.rights(), grant.expires());
    }

    static Refusal lacking(Right right, String path) {
        String claim = right.name().charAt(0) + Names.fold(right.name().substring(1));
        return Refusal.Reason.UNAUTHORIZED.because("Unauthorized access. '" + claim
                + "' claim(s) are required to perform this operation. Resource: '" + path + "'.");
    }

    private Grant verifyBearer(String token) {
        return byName.values().stream()
                .filter(key -> key.bearerToken().equals(token))
                .map(key -> new Grant("", key.rights(), Long.MAX_VALUE))
                .findAny()
                .orElseThrow(Keys::malformed);
    }

    private Grant verifySignature(String token) {
        Map<String, String> fields = Names.parameters(token);
        String resource = fields.getOrDefault("sr", "");
        String expires = fields.getOrDefault("se", "");
        try {
            Key key = byName.get(decode(fields.getOrDefault("skn", "")));
            if (key == null
                    || !sign(key.secret(), resource + "\n" + expires).equals(decode(fields.getOrDefault("sig", "")))) {
                throw Refusal.Reason.UNAUTHORIZED.because("InvalidSignature: The token has an invalid signature.");
            }
            return new Grant(Names.fold(Names.pathOf(decode(resource))), key.rights(), Long.parseLong(expires));
        } catch (IllegalArgumentException e) {
            throw malformed();
        }
    }

    private static Refusal malformed() {
        return Refusal.Reason.UNAUTHORIZED.because("MalformedToken: The token is missing or not valid.");
    }

    private static String sign(String secret, String text) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            // The key is the text of the Base64, not the bytes that it stands for.
            mac.init(new SecretKeySpec(secret.getBytes(UTF_8), mac.getAlgorithm()));
            return Base64.getEncoder().encodeToString(mac.doFinal(text.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String decode(String text) {
        return URLDecoder.decode(text, UTF_8);
    }

    private static String randomText() {
        byte[] bytes = new byte[32];
        RANDOM.nextBytes(bytes);
        return Base64.getEncoder().encodeToString(bytes);
    }
}
